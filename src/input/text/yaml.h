/* YAML, the form that metadata has in assembly. */
#ifndef WLS_INPUT_TEXT_YAML_H
#define WLS_INPUT_TEXT_YAML_H

#include "ir/metadata.h"

/* The document is what stands between `.amdgpu_metadata` and its end. */
wls_metadata_parser wls_parse_yaml;
/* Only for YAML that is laid out as compilers write it. */
wls_metadata_splitter wls_split_yaml;

#endif

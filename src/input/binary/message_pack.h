/* MessagePack, the form that metadata has in a code object. */
#ifndef WLS_INPUT_BINARY_MESSAGE_PACK_H
#define WLS_INPUT_BINARY_MESSAGE_PACK_H

#include "ir/metadata.h"

wls_metadata_parser wls_parse_message_pack;

#endif

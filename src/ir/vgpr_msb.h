/* gfx1250 has 1024 VGPRs but 8-bit register fields: s_set_vgpr_msb supplies the upper bits. */
#ifndef WLS_IR_VGPR_MSB_H
#define WLS_IR_VGPR_MSB_H

#include "ir/cfg.h"

/* Points the instructions at operations that hold the real register numbers. Fails where paths
 * disagree on bits that an instruction uses. Does nothing on other targets. */
wls_status wls_resolve_vgpr_msb(wls_function *function, const wls_cfg *cfg, wls_arena *keep,
                                wls_arena *scratch, wls_error *error);

#endif

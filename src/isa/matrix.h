/* How long matrix instructions take, which decides the wait states that they need. */
#ifndef WLS_ISA_MATRIX_H
#define WLS_ISA_MATRIX_H

#include "isa/operation.h"

typedef enum wls_matrix_shape {
    WLS_NO_SHAPE, /* not a matrix instruction, or a WMMA that nothing runs beside */
    /* MFMA on the main matrix pipe, which AMD calls XDL, by its number of passes. */
    WLS_XDL_2,
    WLS_XDL_4,
    WLS_XDL_8,
    WLS_XDL_16,
    /* MFMA with f32 inputs, from gfx942 on. */
    WLS_SGEMM_2,
    WLS_SGEMM_8,
    WLS_SGEMM_16,
    /* MFMA with f64 inputs. */
    WLS_DGEMM_4X4,
    WLS_DGEMM_16X16,
    /* gfx1250's WMMA, beside which other vector instructions run. */
    WLS_WMMA_SHORT,    /* 16x16x64 with 8-bit floats; f8f6f4 with two fp4 inputs */
    WLS_WMMA_FLOAT,    /* the other floats of 16 bits or fewer */
    WLS_WMMA_LONG,     /* those of them with an input of over 8 VGPRs: see wls_hazard_shape_of() */
    WLS_WMMA_WIDE_FP8, /* f8f6f4 with an 8-bit input */
    WLS_WMMA_INTEGER,
    WLS_SWMMAC_FLOAT,
    WLS_SWMMAC_INTEGER,
    WLS_SHAPE_COUNT,
} wls_matrix_shape;

wls_matrix_shape wls_matrix_shape_of(const wls_operation *operation);
/* The same, but with WLS_WMMA_LONG told apart, which only the hazards of gfx1251 call for. */
wls_matrix_shape wls_hazard_shape_of(const wls_operation *operation);

static inline bool wls_is_xdl(wls_matrix_shape shape)
{
    return (shape >= WLS_XDL_2 && shape <= WLS_XDL_16) || shape >= WLS_WMMA_SHORT;
}

/* For how many passes of four clocks an MFMA or SMFMAC holds its pipe; 0 for anything else. */
unsigned wls_matrix_passes(const wls_target *target, const wls_operation *operation);

#endif

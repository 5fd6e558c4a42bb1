//go:build (unix || windows) && !purego

#include "textflag.h"

// The bit of FPCR that flushes denormal results and arguments to zero.
#define FLUSH_DENORMALS 0x1000000

// func callMachineCode(entry *byte, frame *float64)
TEXT ·callMachineCode(SB), 0, $16-16
	MOVD entry+0(FP), R1
	MOVD frame+8(FP), R0
	MRS  FPCR, R19
	ORR  $FLUSH_DENORMALS, R19, R2
	MSR  R2, FPCR
	CALL (R1)
	MSR  R19, FPCR
	RET

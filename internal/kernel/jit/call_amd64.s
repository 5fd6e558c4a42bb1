//go:build (unix || windows) && !purego

#include "textflag.h"

// The bits of MXCSR that flush denormal results and arguments to zero.
#define FLUSH_DENORMALS 0x8040

// func callMachineCode(entry *byte, frame *float64)
TEXT ·callMachineCode(SB), 0, $16-16
	MOVQ    entry+0(FP), AX
	MOVQ    frame+8(FP), DI
	STMXCSR 0(SP)
	MOVL    0(SP), CX
	ORL     $FLUSH_DENORMALS, CX
	MOVL    CX, 8(SP)
	LDMXCSR 8(SP)
	CALL    AX
	VZEROUPPER
	LDMXCSR 0(SP)
	RET

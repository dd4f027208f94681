; lockstep 1
; language: llvm
; A coldcc function restores the register that holds the second part of its result.
; known: llvm:O0
; versions: 19 22
; known: llvm:O2
; versions: 19 22
; fails: wrong-code
; blame: codegen (dag)
; cause: coldcc restores a register of the result
; run: @f(1, 2) == {1, 2}

define coldcc [1 x <{ i8, i16 }>] @f([1 x <{ i8, i16 }>] %pair) {
  ret [1 x <{ i8, i16 }>] %pair
}

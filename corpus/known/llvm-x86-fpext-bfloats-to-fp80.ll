; lockstep 1
; language: llvm
; Bfloats that are extended to x86_fp80 stay floats.
; known: llvm:O2
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; cause: a vector of bfloats is extended to x86_fp80
; run: @f(0, 0, 0, 0, 0, 0, 0, 1) == {0, 0, 0, 0, 0, 0, 0, 0x3f7a8000000000000000}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local <8 x x86_fp80> @f(<8 x bfloat> %0) {
  %2 = fpext <8 x bfloat> %0 to <8 x x86_fp80>
  ret <8 x x86_fp80> %2
}

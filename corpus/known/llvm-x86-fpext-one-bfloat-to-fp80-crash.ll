; lockstep 1
; language: llvm
; As llvm-x86-fpext-bfloats-to-fp80, for one lane, which cannot be selected.
; known: llvm:O0
; versions: 22
; known: llvm:O2
; versions: 22
; fails: compiler-crash
; blame: codegen (dag)
; cause: a vector of bfloats is extended to x86_fp80
; run: @f(0) == 0

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local <1 x x86_fp80> @f(<1 x bfloat> %0) {
  %2 = fpext <1 x bfloat> %0 to <1 x x86_fp80>
  ret <1 x x86_fp80> %2
}

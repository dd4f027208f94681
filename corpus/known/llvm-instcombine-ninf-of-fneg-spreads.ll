; lockstep 1
; language: llvm
; The ninf of an fneg moves to the product under it, whose operand may be infinite.
; known: llvm:O3,interpret
; versions: 22
; fails: wrong-code
; blame: instcombine
; run: @f(inf, 0.0) == nan

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local float @f(float %0, float %1) {
  %3 = fmul float %0, %1
  %4 = fneg ninf float %3
  ret float %4
}

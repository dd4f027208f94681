; lockstep 1
; language: llvm
; A comparison of a float that is truncated to bfloat is made on the float, with the wrong bound.
; known: llvm:O2
; versions: 22
; fails: wrong-code
; blame: instcombine
; run: @f(-2.5521178e+38) == 0

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i1 @f(float %0) {
  %2 = fptrunc float %0 to bfloat
  %3 = fcmp oge bfloat %2, 0xRFF00
  ret i1 %3
}

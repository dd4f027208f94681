; lockstep 1
; language: llvm
; A select becomes a negated fabs, which changes the sign of the quiet NaN that it passes on.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: wrong-code
; blame: instcombine
; run: @f3(0x7fc00000) == 0x7fc00000

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local nofpclass(snan pinf nzero psub pnorm) float @f3(float %0) {
  %2 = fcmp oge float %0, 0.000000e+00
  %3 = fsub nsz float 0.000000e+00, %0
  %4 = select nsz i1 %2, float %3, float %0
  ret float %4
}

; lockstep 1
; language: llvm
; A product that is narrowed keeps ninf, though it may now overflow.
; known: llvm:O3,interpret
; versions: 22
; fails: wrong-code
; blame: instcombine
; run: @f(1.7014118e+38) == inf

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local float @f(float %0) {
  %2 = fpext float %0 to double
  %3 = fmul ninf double %2, 2.000000e+00
  %4 = fptrunc double %3 to float
  ret float %4
}

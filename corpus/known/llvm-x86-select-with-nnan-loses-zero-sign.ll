; lockstep 1
; language: llvm
; A select on a comparison with nnan becomes a minimum, which gives the other zero.
; known: llvm:O2
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; run: @f(0.0) == -0.0

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local float @f(float %0) {
  %2 = fcmp nnan uge float %0, -0.000000e+00
  %3 = select i1 %2, float -0.000000e+00, float %0
  ret float %3
}

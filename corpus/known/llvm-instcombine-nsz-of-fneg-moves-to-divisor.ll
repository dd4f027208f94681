; lockstep 1
; language: llvm
; The nsz of an fneg moves to a division, where the sign of a zero decides that of an infinity.
; known: llvm:O3,interpret
; versions: 22
; fails: wrong-code
; blame: instcombine
; run: @f(1.0) == inf

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local float @f(float %0) {
  %2 = fdiv float %0, -0.000000e+00
  %3 = fneg nsz float %2
  ret float %3
}

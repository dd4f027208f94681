; lockstep 1
; language: llvm
; A product of a product with zero is rewritten before its operand is defined.
; known: llvm:O3,interpret
; versions: 22
; fails: compiler-crash
; blame: instcombine
; run: @f(0.0, 0.0) == 0.0

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local nofpclass(nan inf sub norm) float @f(float %0, float %1) {
  %3 = fmul float %0, 0.000000e+00
  %4 = fmul float %3, %1
  ret float %4
}

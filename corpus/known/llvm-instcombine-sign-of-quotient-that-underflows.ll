; lockstep 1
; language: llvm
; A quotient is taken for positive from the signs of its operands, though it underflows to zero.
; known: llvm:O2
; versions: 22
; fails: wrong-code
; blame: instcombine
; run: @f(-1.7014118e+38) == 0

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i1 @f(float %0) {
  %2 = fdiv ninf float 0xB810000000000000, %0
  %3 = fcmp ninf ogt float %2, 0.000000e+00
  ret i1 %3
}

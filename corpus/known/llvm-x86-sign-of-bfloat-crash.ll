; lockstep 1
; language: llvm
; The sign of a bfloat, taken by a shift of its bits, cannot be legalised.
; known: llvm:O2
; versions: 22
; fails: compiler-crash
; blame: codegen (dag)
; run: @f(0) == -1

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i16 @f(bfloat %0) {
  %2 = fneg bfloat %0
  %3 = bitcast bfloat %2 to i16
  %4 = ashr i16 %3, 15
  ret i16 %4
}

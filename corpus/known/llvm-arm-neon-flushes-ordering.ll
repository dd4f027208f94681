; lockstep 1
; language: llvm
; NEON orders a subnormal number as zero.
; known: llvm-22:O2,target=armv7,attr=+neon
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; cause: NEON flushes subnormal numbers
; run: @f(<0.0, 0.0>, <-5.74e-42, -5.74e-42>) == <0, 0>

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local <2 x i1> @f(<2 x float> %0, <2 x float> %1) {
  %3 = fcmp ole <2 x float> %0, %1
  ret <2 x i1> %3
}

; lockstep 1
; language: llvm
; The `ninf` of an `fneg` moves to a division by infinity, whose result was finite.
; known: llvm:O2
; versions: 22
; fails: wrong-code
; blame: instcombine
; link: https://github.com/llvm/llvm-project/pull/191653
; run: @packed.9(0.0) == -0.0

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local float @packed.9(float %0) {
  %2 = fdiv float %0, 0x7FF0000000000000
  %3 = fneg ninf float %2
  ret float %3
}

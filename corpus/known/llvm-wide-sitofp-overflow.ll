; lockstep 1
; language: llvm
; An integer of over 128 bits that is too large for a float does not become infinite.
; known: llvm:O0
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; run: @f(0, 3) == inf

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local float @f(i200 %0) {
  %2 = sitofp i200 %0 to float
  ret float %2
}

; lockstep 1
; language: llvm
; An integer of 256 bits with its top bit set becomes a negative half.
; known: llvm:O2
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; run: @f2(0, -1) == inf

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local half @f2(i256 %0) {
  %2 = uitofp i256 %0 to half
  ret half %2
}

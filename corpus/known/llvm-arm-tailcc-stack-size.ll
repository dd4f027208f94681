; lockstep 1
; language: llvm
; Under tailcc the callee takes 8 bytes off the stack, and its caller puts 16 back.
; known: llvm-22:O2,target=thumbv7
; versions: 22
; fails: run-crash
; blame: codegen (dag)
; run: @f(0, 0, 0), nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local tailcc void @f(i64 %0, i64 %1, i32 %2) {
  ret void
}

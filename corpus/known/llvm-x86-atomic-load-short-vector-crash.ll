; lockstep 1
; language: llvm
; An atomic load of a vector that must be widened cannot be legalised.
; known: llvm:O2
; versions: 22
; fails: compiler-crash
; blame: codegen (dag)
; run: @f(), nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local void @f() {
  %1 = alloca [8 x i32], align 8
  %2 = load atomic volatile <2 x i32>, ptr %1 unordered, align 8
  ret void
}

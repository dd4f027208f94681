; lockstep 1
; language: llvm
; A musttail call that needs more stack than its caller loses an argument.
; known: llvm:O0
; versions: 22
; fails: wrong-code
; blame: codegen (fast)
; cause: musttail under tailcc moves the stack
; run: @f(1, 2, 3, 0.0) == 1

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local swifttailcc i32 @f(i32 %0, i32 %1, i32 %2, float %3) {
  %5 = musttail call swifttailcc i32 @g(i32 %1, i32 %2, i32 %2, float %3, i32 0, i32 %0, i32 0, i32 %0)
  ret i32 %5
}

define dso_local swifttailcc i32 @g(i32 %0, i32 %1, i32 %2, float %3, i32 %4, i32 %5, i32 %6, i32 %7) {
  ret i32 %7
}

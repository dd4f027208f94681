; lockstep 1
; language: llvm
; A musttail call under tailcc or swifttailcc leaves the stack wrong if the two functions differ in their stack arguments.
; known: llvm:O0
; versions: 22
; fails: run-crash
; blame: codegen (dag)
; cause: musttail under tailcc moves the stack
; run: @onward21(0, 0) == 0

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local swifttailcc i32 @onward21(i32 %0, i32 %1) {
  %3 = musttail call swifttailcc i32 @onward20(i32 %0, i32 0, i32 %0, i32 %1, i32 %0, i32 %1, i32 0, i32 %0)
  ret i32 %3
}

define dso_local swifttailcc i32 @onward20(i32 %0, i32 %1, i32 %2, i32 %3, i32 %4, i32 %5, i32 %6, i32 %7) {
  ret i32 0
}

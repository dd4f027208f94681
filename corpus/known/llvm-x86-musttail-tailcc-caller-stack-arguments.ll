; lockstep 1
; language: llvm
; As llvm-x86-musttail-tailcc-stack-arguments, where it is the caller that has stack arguments.
; known: llvm:O0
; versions: 22
; fails: run-crash
; blame: codegen (dag)
; cause: musttail under tailcc moves the stack
; run: @onward23(0, 0, 0.0, 0, 0, 0.0, 0, 0, 0, 0.0, 0) == 0

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local tailcc i64 @onward23(i64 %0, i64 %1, double %2, i64 %3, i64 %4, double %5, i32 %6, i64 %7, i64 %8, double %9, i32 %10) {
  %12 = musttail call tailcc i64 @onward21(i64 %3, double %9, i64 %4, i64 %1, i64 %4, double %2, double %5, i32 %10)
  ret i64 %12
}

define dso_local tailcc i64 @onward21(i64 %0, double %1, i64 %2, i64 %3, i64 %4, double %5, double %6, i32 %7) {
  ret i64 0
}

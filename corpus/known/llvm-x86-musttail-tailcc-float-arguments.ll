; lockstep 1
; language: llvm
; As llvm-x86-musttail-tailcc-stack-arguments, with floats on the stack.
; known: llvm:O0
; versions: 22
; known: llvm:O2
; versions: 22
; fails: run-crash
; blame: codegen (dag)
; cause: musttail under tailcc moves the stack
; run: @f(0) == 0

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local tailcc i32 @f(i32 %0) {
  %2 = musttail call tailcc i32 @g(i32 %0, double 0xBFFC720000000000, double 0x8010000000000000, double -1.000000e+00, double 6.000000e+00, i32 %0, i32 0, double 0.000000e+00, i32 %0, i32 0, i32 0, double 0.000000e+00, i32 %0, i32 %0)
  ret i32 %2
}

define dso_local tailcc i32 @g(i32 %0, double %1, double %2, double %3, double %4, i32 %5, i32 %6, double %7, i32 %8, i32 %9, i32 %10, double %11, i32 %12, i32 %13) {
  ret i32 0
}

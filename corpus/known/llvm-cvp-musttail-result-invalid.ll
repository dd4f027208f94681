; lockstep 1
; language: llvm
; The result of a musttail call is replaced by a constant.
; known: llvm:O3,interpret
; versions: 22
; fails: compiler-crash
; blame: correlated-propagation
; run: @f(0, 0, 0, 0) == any, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local swifttailcc i64 @f(i64 %0, i64 %1, i32 %2, i64 %3) {
  %5 = musttail call swifttailcc i64 @g(i64 %3, i32 0, i64 0, i32 %2, i64 %1, i64 0, i32 %2, double 0.000000e+00, i64 %0, i32 %2, i32 0)
  ret i64 %5
}

define dso_local swifttailcc range(i64 -9223372036854775808, 3003892632285518535) i64 @g(i64 %0, i32 %1, i64 %2, i32 %3, i64 %4, i64 %5, i32 %6, double %7, i64 range(i64 9223372036854775807, -9223372036854775808) %8, i32 %9, i32 %10) #0 {
  %12 = icmp eq i32 %9, 0
  call void @llvm.assume(i1 %12)
  %13 = zext i32 %6 to i64
  %14 = add i64 1061904209431833343, %13
  %15 = mul i64 %14, 3
  %16 = mul i64 %15, 3
  %17 = add i64 %16, %8
  %18 = mul i64 %17, 3
  %19 = mul i64 %18, 3
  %20 = add i64 %19, 32
  ret i64 %20
}

declare void @llvm.assume(i1 noundef) #1

attributes #0 = { noinline }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }

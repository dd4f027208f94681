; lockstep 1
; language: llvm
; An addend moves to the invariant side of a comparison, which keeps its samesign.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: wrong-code
; blame: licm
; run: @f9(7, 0) == 0

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i32 @f9(i32 range(i32 0, -2147483648) %0, i32 %1) {
  %3 = alloca [8 x i8], align 8
  store i32 0, ptr %3, align 8
  %4 = alloca [4 x i8], align 4
  store i32 -1, ptr %4, align 4
  br label %7

5:                                                ; preds = %7
  %6 = load i32, ptr %3, align 8
  ret i32 %6

7:                                                ; preds = %14, %2
  %8 = load i32, ptr %4, align 4
  %9 = icmp ugt i32 %8, %0
  %10 = load i32, ptr %4, align 4
  %11 = add nsw i32 %10, 6
  %12 = icmp samesign sgt i32 %11, %0
  %13 = and i1 %9, %12
  br i1 %13, label %14, label %5

14:                                               ; preds = %7
  %15 = load i32, ptr %4, align 4
  store i32 %15, ptr %3, align 8
  store i32 %1, ptr %4, align 4
  br label %7
}

; lockstep 1
; language: llvm
; Strength reduction hoists a division by the stride of a loop that is not entered.
; known: llvm:O2
; versions: 22
; fails: run-crash
; blame: Loop Strength Reduction
; run: @f(0, poison, @buffer2, 0, 0, 1, 0), nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@buffer2 = global [8 x i8] zeroinitializer, align 64

define dso_local void @f(i8 %0, i16 range(i16 1, 4) %1, ptr %2, i8 %3, i32 %4, i1 %5, i16 %6) {
  br label %8

8:
  %9 = phi i8 [ %0, %7 ], [ %12, %10 ]
  br i1 %5, label %10, label %14

10:
  %11 = phi i32 [ 0, %8 ], [ %17, %14 ]
  store i32 %11, ptr %2, align 4
  %12 = add i8 %9, 1
  %13 = icmp ne i8 %12, %3
  br i1 %13, label %8, label %20

14:
  %15 = phi i32 [ %17, %14 ], [ 0, %8 ]
  %16 = phi i16 [ %18, %14 ], [ 0, %8 ]
  %17 = add i32 %4, %15
  %18 = add nuw i16 %16, %1
  %19 = icmp ugt i16 %6, %18
  br i1 %19, label %14, label %10

20:
  ret void
}

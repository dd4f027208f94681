; lockstep 1
; language: llvm
; The first value of an induction is computed from its step, which may be poison.
; known: llvm:O3,interpret
; versions: 22
; fails: wrong-code
; blame: loop-vectorize
; run: @f(0, poison), @g5 = [90 x any], nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g5 = dso_local global [92 x i32] zeroinitializer, align 16

define dso_local void @f(i32 %0, i32 %1) {
  br label %3

3:
  %4 = phi i32 [ %0, %2 ], [ %8, %3 ]
  %5 = phi i32 [ 90, %2 ], [ %9, %3 ]
  %6 = zext i32 %5 to i64
  %7 = getelementptr [4 x i8], ptr @g5, i64 %6
  store i32 %4, ptr %7, align 4
  %8 = sub i32 %4, %1
  %9 = add i32 %5, -1
  %10 = icmp slt i32 %9, 0
  br i1 %10, label %11, label %3

11:
  ret void
}

; lockstep 1
; language: llvm
; The vector of an induction is stepped with nuw, further than the loop goes.
; known: llvm:O3,interpret
; versions: 22
; fails: wrong-code
; blame: loop-vectorize
; run: @f(1, 1), @g5 = [89 x any], @g5+360 = 1, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g5 = dso_local global [92 x i32] zeroinitializer, align 16

define dso_local void @f(i32 %0, i32 %1) {
  br label %3

3:
  %4 = phi i32 [ %0, %2 ], [ %7, %3 ]
  %5 = phi i32 [ 90, %2 ], [ %8, %3 ]
  %6 = getelementptr [4 x i8], ptr @g5, i32 %5
  store i32 %4, ptr %6, align 4
  %7 = sub nuw i32 %4, %1
  %8 = add i32 %5, -1
  %9 = icmp slt i32 %8, 0
  br i1 %9, label %10, label %3

10:
  ret void
}

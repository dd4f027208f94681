; lockstep 1
; language: llvm
; The check for overlap branches on a pointer that is poison, and that no trip uses.
; known: llvm:O3,cpu=x86-64-v3,interpret
; versions: 22
; fails: wrong-code
; blame: loop-vectorize
; run: @mutant0(@buffer1, poison, @g4+12, @g4+16, 0), nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@buffer1 = global [8 x i8] zeroinitializer, align 64
@g4 = dso_local global [1 x float] zeroinitializer, align 16

define dso_local void @mutant0(ptr %0, ptr %1, ptr %2, ptr %3, i32 %4) {
  br label %7

6:                                                ; preds = %15
  ret void

7:                                                ; preds = %15, %5
  %8 = phi i32 [ 0, %5 ], [ %16, %15 ]
  %9 = phi ptr [ %2, %5 ], [ %17, %15 ]
  %10 = zext i32 %8 to i64
  %11 = getelementptr [4 x i8], ptr %0, i64 %10
  %12 = load i32, ptr %11, align 4
  %13 = icmp sgt i32 %12, 0
  br i1 %13, label %14, label %15

14:                                               ; preds = %7
  store i32 %4, ptr %1, align 4
  br label %15

15:                                               ; preds = %14, %7
  %16 = add i32 %8, 1
  %17 = getelementptr [4 x i8], ptr %9, i64 1
  %18 = icmp ne ptr %17, %3
  br i1 %18, label %7, label %6, !llvm.loop !0
}

!0 = distinct !{!0, !1, !2, !3, !4, !5}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
!2 = !{!"llvm.loop.vectorize.width", i32 2}
!3 = !{!"llvm.loop.vectorize.predicate.enable", i1 true}
!4 = !{!"llvm.loop.unroll.disable"}
!5 = !{!"llvm.loop.mustprogress"}

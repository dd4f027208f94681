; lockstep 1
; language: llvm
; A loop is interleaved as its hint asks, further than a dependence allows.
; known: llvm-19:O2
; versions: 13 14 15 16 19
; fails: wrong-code
; blame: LoopVectorizePass
; run: @f2(15), @g9+4 = [256, 2, 256, 2, 256, 2, 256, 2, 256, 2, 256, 2, 256, 2, 256], nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g9 = dso_local global [93 x i16] [i16 256, i16 2, i16 31, i16 -128, i16 -3, i16 -16, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0], align 16

define dso_local void @f2(i32 %0) {
  br label %2

2:                                                ; preds = %2, %1
  %3 = phi i32 [ 0, %1 ], [ %7, %2 ]
  %4 = getelementptr [2 x i8], ptr @g9, i32 %3
  %5 = getelementptr [2 x i8], ptr %4, i32 2
  %6 = load i16, ptr %4, align 2
  store i16 %6, ptr %5, align 2
  %7 = add i32 %3, 1
  %8 = icmp ult i32 %7, %0
  br i1 %8, label %2, label %9, !llvm.loop !0

9:                                                ; preds = %2
  ret void
}

!0 = distinct !{!0, !1, !2, !3, !4, !5}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
!2 = !{!"llvm.loop.vectorize.width", i32 8}
!3 = !{!"llvm.loop.interleave.count", i32 4}
!4 = !{!"llvm.loop.vectorize.predicate.enable", i1 false}
!5 = !{!"llvm.loop.unroll.disable"}

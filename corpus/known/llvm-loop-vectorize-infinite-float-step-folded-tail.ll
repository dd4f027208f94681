; lockstep 1
; language: llvm
; The first value of an induction in floats gets zero times an infinite step added.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: wrong-code
; blame: loop-vectorize
; cause: first value of an induction in floats
; run: @f0(inf, 1, @g0), @g0+4 = 3.5, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g0 = dso_local global [71 x float] zeroinitializer, align 16

define dso_local void @f0(float %0, i32 %1, ptr %2) {
  br label %4

4:                                                ; preds = %4, %3
  %5 = phi i32 [ %1, %3 ], [ %9, %4 ]
  %6 = phi float [ 3.500000e+00, %3 ], [ %8, %4 ]
  %7 = getelementptr [4 x i8], ptr %2, i32 %5
  store float %6, ptr %7, align 4
  %8 = fadd float %6, %0
  %9 = add i32 %5, 1
  %10 = icmp slt i32 %5, 0
  br i1 %10, label %4, label %11, !llvm.loop !0

11:                                               ; preds = %4
  ret void
}

!0 = distinct !{!0, !1, !2, !3, !4, !5, !6}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
!2 = !{!"llvm.loop.vectorize.width", i32 4}
!3 = !{!"llvm.loop.interleave.count", i32 1}
!4 = !{!"llvm.loop.vectorize.predicate.enable", i1 true}
!5 = !{!"llvm.loop.unroll.disable"}
!6 = !{!"llvm.loop.mustprogress"}

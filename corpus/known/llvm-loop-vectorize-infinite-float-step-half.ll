; lockstep 1
; language: llvm
; The first value of an induction in floats gets zero times an infinite step added.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: wrong-code
; blame: loop-vectorize
; cause: first value of an induction in floats
; run: @f2(1.0, inf, 0), @g3 = [any, 1.0], nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g3 = dso_local global [4 x half] zeroinitializer, align 16

define dso_local void @f2(half %0, half %1, i32 %2) {
  br label %4

4:                                                ; preds = %4, %3
  %5 = phi i32 [ %2, %3 ], [ %12, %4 ]
  %6 = phi half [ %0, %3 ], [ %11, %4 ]
  %7 = call i16 @llvm.fptoui.sat.i16.f16(half %6)
  %8 = sitofp i16 %7 to half
  %9 = add i32 %5, 1
  %10 = getelementptr [2 x i8], ptr @g3, i32 %9
  store half %8, ptr %10, align 2
  %11 = fadd half %6, %1
  %12 = add i32 %5, -1
  %13 = icmp slt i32 %5, 0
  br i1 %13, label %14, label %4, !llvm.loop !0

14:                                               ; preds = %4
  ret void
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i16 @llvm.fptoui.sat.i16.f16(half) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!0 = distinct !{!0, !1, !2, !3, !4, !5}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
!2 = !{!"llvm.loop.interleave.count", i32 4}
!3 = !{!"llvm.loop.vectorize.predicate.enable", i1 true}
!4 = !{!"llvm.loop.mustprogress"}
!5 = !{!"llvm.loop.distribute.enable", i1 true}

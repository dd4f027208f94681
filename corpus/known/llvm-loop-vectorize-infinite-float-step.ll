; lockstep 1
; language: llvm
; The first value of an induction in floats gets zero times an infinite step added.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: wrong-code
; blame: loop-vectorize
; cause: first value of an induction in floats
; run: @f1(inf, @g1), @g1 = [-1.0, 126 x any], nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g1 = dso_local global [149 x float] zeroinitializer, align 16

define dso_local void @f1(float %0, ptr %1) {
  %3 = alloca [4 x i8], align 4
  store float %0, ptr %3, align 4
  %4 = alloca [4 x i8], align 4
  store i32 0, ptr %4, align 4
  br label %5

5:                                                ; preds = %8, %2
  %6 = load i32, ptr %4, align 4
  %7 = icmp ne i32 %6, 127
  br i1 %7, label %8, label %18

8:                                                ; preds = %5
  %9 = load float, ptr %3, align 4
  %10 = fcmp oge float %9, 0xB7A0000000000000
  %11 = sitofp i1 %10 to float
  %12 = load i32, ptr %4, align 4
  %13 = getelementptr [4 x i8], ptr %1, i32 %12
  store float %11, ptr %13, align 4
  %14 = load float, ptr %3, align 4
  %15 = fsub float %14, %0
  store float %15, ptr %3, align 4
  %16 = load i32, ptr %4, align 4
  %17 = add i32 %16, 1
  store i32 %17, ptr %4, align 4
  br label %5, !llvm.loop !0

18:                                               ; preds = %5
  ret void
}

!0 = distinct !{!0, !1, !2, !3, !4, !5}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
!2 = !{!"llvm.loop.vectorize.width", i32 4}
!3 = !{!"llvm.loop.interleave.count", i32 2}
!4 = !{!"llvm.loop.vectorize.predicate.enable", i1 false}
!5 = !{!"llvm.loop.unroll.disable"}

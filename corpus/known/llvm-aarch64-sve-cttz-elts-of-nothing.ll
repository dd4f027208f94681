; lockstep 1
; language: llvm
; With no lane set, cttz.elts counts the lanes of the whole register.
; known: llvm-22:O2,target=aarch64,attr=+sve
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; run: @f(@g5, 0, 511, 1), nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g2 = dso_local global [1 x double] zeroinitializer, align 16
@g5 = dso_local global [9 x i32] zeroinitializer, align 16

define dso_local void @f(ptr %0, i32 %1, i32 %2, i32 %3) #0 {
  br label %6

5:
  ret void

6:
  %7 = phi i32 [ %22, %21 ], [ 9, %4 ]
  %8 = phi i32 [ %17, %21 ], [ %1, %4 ]
  br label %9

9:
  %10 = phi ptr [ getelementptr (i8, ptr @g2, i32 160), %6 ], [ %19, %9 ]
  %11 = phi i32 [ 0, %6 ], [ %18, %9 ]
  %12 = phi i32 [ %8, %6 ], [ %17, %9 ]
  %13 = trunc i32 %12 to i16
  %14 = icmp sgt i16 %13, 0
  %15 = zext i1 %14 to i32
  %16 = getelementptr [4 x i8], ptr %0, i32 %11
  store i32 %15, ptr %16, align 4
  %17 = add i32 %2, %12
  %18 = add i32 %11, 1
  %19 = getelementptr [8 x i8], ptr %10, i32 1
  %20 = icmp eq ptr %19, getelementptr (i8, ptr @g2, i32 232)
  br i1 %20, label %21, label %9, !llvm.loop !0

21:
  %22 = sub i32 %7, %3
  %23 = icmp sgt i32 %22, 0
  br i1 %23, label %6, label %5
}

attributes #0 = { minsize }

!0 = distinct !{!0, !1, !2, !3, !4}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
!2 = !{!"llvm.loop.vectorize.width", i32 4}
!3 = !{!"llvm.loop.interleave.count", i32 4}
!4 = !{!"llvm.loop.vectorize.predicate.enable", i1 true}

; lockstep 1
; language: llvm
; A call with two results is made lane by lane under a mask, and the second result is lost.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: wrong-code
; blame: loop-vectorize
; cause: second result of a predicated call
; run: @f2(0, 0, @g10), @g10 = 11, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g5 = dso_local global [1 x i32] zeroinitializer, align 16
@g6 = dso_local global [1 x i32] zeroinitializer, align 16
@out = dso_local global [1 x i32] zeroinitializer, align 16
@g7 = dso_local global [1 x i32] zeroinitializer, align 16
@g8 = dso_local constant [1 x i32] zeroinitializer, align 16
@g9 = dso_local global [1 x i32] zeroinitializer, align 16
@g10 = dso_local global [3 x i32] zeroinitializer, align 16
@llvm.compiler.used = appending global [2 x ptr] [ptr @variant5, ptr @variant6], section "llvm.metadata"

define dso_local void @f2(i32 %0, i32 %1, ptr %2) {
  br label %5

4:                                                ; preds = %5
  ret void

5:                                                ; preds = %5, %3
  %6 = phi i32 [ %9, %5 ], [ 0, %3 ]
  %7 = call { i32, i32 } @unknown4(i32 %0, i32 %6, i32 0)
  %8 = extractvalue { i32, i32 } %7, 1
  store i32 %8, ptr %2, align 4
  %9 = add i32 %6, 1
  %10 = icmp uge i32 %9, %1
  br i1 %10, label %4, label %5, !llvm.loop !0
}

declare { i32, i32 } @unknown4(i32, i32, i32) #0

declare { <4 x i32>, <4 x i32> } @variant5(i32, i32, <4 x i32>, <4 x i1>)

declare { <4 x i32>, <4 x i32> } @variant6(i32, <4 x i32>, <4 x i32>)

attributes #0 = { "vector-function-abi-variant"="_ZGV_LLVM_M4uln1v_unknown4(variant5),_ZGV_LLVM_N4uvv_unknown4(variant6)" }

!0 = distinct !{!0, !1, !2, !3, !4, !5}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
!2 = !{!"llvm.loop.interleave.count", i32 1}
!3 = !{!"llvm.loop.vectorize.predicate.enable", i1 true}
!4 = !{!"llvm.loop.unroll.disable"}
!5 = !{!"llvm.loop.distribute.enable", i1 true}

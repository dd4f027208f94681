; lockstep 1
; language: llvm
; A call with two results is made lane by lane under a mask, and the second result is lost.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: wrong-code
; blame: loop-vectorize
; cause: second result of a predicated call
; run: @f0(1, @g6, @g4), @g4 = 3, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g0 = dso_local constant [1 x i64] zeroinitializer, align 16
@g1 = dso_local global [1 x i32] zeroinitializer, align 16
@g2 = dso_local global [1 x i32] zeroinitializer, align 16
@g3 = dso_local global [1 x i32] zeroinitializer, align 16
@out = dso_local global i64 0, align 16
@g4 = dso_local global [1 x i32] zeroinitializer, align 16
@g5 = dso_local constant [1 x i64] zeroinitializer, align 16
@g9 = dso_local global [1 x i64] zeroinitializer, align 16
@g6 = dso_local constant [1 x i32] zeroinitializer, align 16
@g7 = dso_local global [1 x i8] zeroinitializer, align 16
@g8 = dso_local global [1 x i32] zeroinitializer, align 16
@g10 = dso_local global [1 x i64] zeroinitializer, align 16
@llvm.compiler.used = appending global [3 x ptr] [ptr @variant7, ptr @variant8, ptr @variant9], section "llvm.metadata"

define dso_local void @f0(i16 %0, ptr %1, ptr %2) {
  br label %5

4:                                                ; preds = %5
  ret void

5:                                                ; preds = %5, %3
  %6 = phi i16 [ %10, %5 ], [ 0, %3 ]
  %7 = load i32, ptr %1, align 4
  %8 = call { i32, i32 } @unknown6(i32 0, i32 %7)
  %9 = extractvalue { i32, i32 } %8, 1
  store i32 %9, ptr %2, align 4
  %10 = add i16 %6, 1
  %11 = icmp ne i16 %10, %0
  br i1 %11, label %5, label %4, !llvm.loop !0
}

declare { i32, i32 } @unknown6(i32, i32) #0

declare { <4 x i32>, <4 x i32> } @variant7(<4 x i32>, <4 x i32>)

declare { <4 x i32>, <4 x i32> } @variant8(<4 x i32>, i32, <4 x i1>)

declare { <8 x i32>, <8 x i32> } @variant9(<8 x i32>, i32, <8 x i1>)

attributes #0 = { "vector-function-abi-variant"="_ZGV_LLVM_N4vv_unknown6(variant7),_ZGV_LLVM_M4vu_unknown6(variant8),_ZGV_LLVM_M8vu_unknown6(variant9)" }

!0 = distinct !{!0, !1, !2, !3, !4, !5}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
!2 = !{!"llvm.loop.vectorize.width", i32 4}
!3 = !{!"llvm.loop.interleave.count", i32 1}
!4 = !{!"llvm.loop.vectorize.predicate.enable", i1 true}
!5 = !{!"llvm.loop.unroll.disable"}

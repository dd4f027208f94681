; lockstep 1
; language: llvm
; A call with two results is made lane by lane under a mask, and the second result is lost.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: wrong-code
; blame: loop-vectorize
; cause: second result of a predicated call
; run: @f0(1, 0, @g0, 0), @g0 = 1, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g1 = dso_local global [1 x i32] zeroinitializer, align 16
@g0 = dso_local global [1 x i32] zeroinitializer, align 16
@llvm.compiler.used = appending global [2 x ptr] [ptr @variant7, ptr @variant8], section "llvm.metadata"

define dso_local void @f0(i32 %0, i32 %1, ptr %2, i32 %3) {
  br label %5

5:                                                ; preds = %8, %4
  %6 = phi i32 [ %0, %4 ], [ %11, %8 ]
  %7 = icmp ule i32 %6, 0
  br i1 %7, label %12, label %8

8:                                                ; preds = %5
  %9 = call { i32, i32 } @unknown6(i32 %6, i32 %1, i32 %3)
  %10 = extractvalue { i32, i32 } %9, 1
  store i32 %10, ptr %2, align 4
  %11 = add i32 %6, -1
  br label %5, !llvm.loop !0

12:                                               ; preds = %5
  ret void
}

declare { i32, i32 } @unknown6(i32, i32, i32) #0

declare { <2 x i32>, <2 x i32> } @variant7(i32, <2 x i32>, i32, <2 x i1>)

declare { <4 x i32>, <4 x i32> } @variant8(i32, <4 x i32>, i32, <4 x i1>)

attributes #0 = { "vector-function-abi-variant"="_ZGV_LLVM_M2lvu_unknown6(variant7),_ZGV_LLVM_M4lvu_unknown6(variant8)" }

!0 = distinct !{!0, !1, !2, !3}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
!2 = !{!"llvm.loop.vectorize.width", i32 4}
!3 = !{!"llvm.loop.vectorize.predicate.enable", i1 true}

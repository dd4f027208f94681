; lockstep 1
; language: llvm
; The parts of an interleaved maximum keep the range of the whole.
; known: llvm:O3,cpu=x86-64-v3,interpret
; versions: 22
; fails: wrong-code
; blame: loop-vectorize
; run: @f1(@g3, @g7, 3, 0), @g3 = 59, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g3 = dso_local global i32 0, align 16
@g7 = constant [73 x i32] [i32 59, i32 -10, i32 1, i32 3, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0], align 16

define dso_local void @f1(ptr %0, ptr %1, i16 %2, i32 %3) {
  %5 = alloca [8 x i8], align 8
  store i32 0, ptr %5, align 8
  %6 = alloca [2 x i8], align 2
  store i16 0, ptr %6, align 2
  br label %8

7:                                                ; preds = %8
  ret void

8:                                                ; preds = %8, %4
  %9 = load i16, ptr %6, align 2
  %10 = sext i16 %9 to i32
  %11 = getelementptr [4 x i8], ptr %1, i32 %10
  %12 = load i32, ptr %11, align 4
  %13 = sub i32 %12, %3
  %14 = load i32, ptr %5, align 8
  %15 = call range(i32 4, -1) i32 @llvm.smax.i32(i32 %13, i32 %14)
  store i32 %15, ptr %5, align 8
  %16 = load i32, ptr %5, align 8
  store i32 %16, ptr %0, align 8
  %17 = load i16, ptr %6, align 2
  %18 = add i16 %17, 1
  store i16 %18, ptr %6, align 2
  %19 = icmp ne i16 %18, %2
  br i1 %19, label %8, label %7, !llvm.loop !0
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smax.i32(i32, i32) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!0 = distinct !{!0, !1, !2, !3, !4, !5, !6}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
!2 = !{!"llvm.loop.vectorize.width", i32 1}
!3 = !{!"llvm.loop.interleave.count", i32 2}
!4 = !{!"llvm.loop.vectorize.predicate.enable", i1 true}
!5 = !{!"llvm.loop.unroll.disable"}
!6 = !{!"llvm.loop.distribute.enable", i1 true}

; lockstep 1
; language: llvm
; A maximum becomes the accumulator of a loop, and keeps a range that only its last value has.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: wrong-code
; blame: tailcallelim
; run: @f6(0) == 131068, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g13 = dso_local global i32 0, align 4

define dso_local i32 @f6(i16 %0) {
  store i32 1, ptr @g13, align 4
  %2 = call i32 @helper7(i32 131068, i16 %0)
  ret i32 %2
}

define internal i32 @helper7(i32 %0, i16 %1) {
  %3 = load i32, ptr @g13, align 4
  %4 = icmp eq i32 %3, 0
  br i1 %4, label %5, label %6

5:                                                ; preds = %2
  ret i32 %0

6:                                                ; preds = %2
  %7 = call i16 @llvm.abs.i16(i16 %1, i1 false)
  %8 = sub i32 %3, 1
  store i32 %8, ptr @g13, align 4
  %9 = call i32 @helper7(i32 %0, i16 %7)
  %10 = sext i16 %7 to i32
  %11 = call range(i32 131068, 0) i32 @llvm.umax.i32(i32 %9, i32 %10)
  ret i32 %11
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i16 @llvm.abs.i16(i16, i1 immarg) #0

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.umax.i32(i32, i32) #1

attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

; lockstep 1
; language: llvm
; A register that holds another value is `or`ed into the swapped bytes.
; known: llvm-22:O2,target=sparcv9
; versions: 22
; fails: wrong-code
; blame: codegenprepare
; run: @f(0, 0, 0, @out, 0) == 0, @wide13+7 = 64, nothing else

target datalayout = "E-m:e-i64:64-n32:64-S128-i128:128"
target triple = "sparcv9-unknown-linux-gnu"

@out = dso_local global [3 x i64] zeroinitializer, align 16
@wide13 = dso_local global i64 0, align 16

define dso_local i32 @f(i64 %0, i32 %1, i64 %2, ptr %3, i32 %4) {
  %6 = call i64 @llvm.cttz.i64(i64 %2, i1 false)
  store i64 %6, ptr @wide13, align 16
  %7 = sext i32 %1 to i64
  %8 = call i64 @llvm.bitreverse.i64(i64 %7)
  %9 = ashr i64 %8, 36
  store i64 %9, ptr %3, align 8
  ret i32 %4
}

declare i64 @llvm.bitreverse.i64(i64) #0

declare i64 @llvm.cttz.i64(i64, i1 immarg) #1

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

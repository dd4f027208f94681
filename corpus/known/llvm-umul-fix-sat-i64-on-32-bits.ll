; lockstep 1
; language: llvm
; With 32-bit registers, a product at scale 63 saturates though it fits.
; known: llvm-22:O2,noopt,target=i686
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; run: @f3(0x4000000000000000, -2) == 0x7fffffffffffffff, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i64 @f3(i64 %0, i64 %1) {
  %3 = call i64 @llvm.umul.fix.sat.i64(i64 %1, i64 %0, i32 63)
  ret i64 %3
}

declare i64 @llvm.umul.fix.sat.i64(i64, i64, i32 immarg) #0

attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

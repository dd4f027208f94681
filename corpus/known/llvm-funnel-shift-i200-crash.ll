; lockstep 1
; language: llvm
; The count of a wide funnel shift is reduced by a division that no library has.
; known: llvm-22:O2,noopt,target=loongarch64
; versions: 22
; fails: compiler-crash
; blame: codegen (dag)
; run: @f1(0, 0) == {1, 0}, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i200 @f1(i200 %0) {
  %2 = call i200 @llvm.fshr.i200(i200 0, i200 1, i200 %0)
  ret i200 %2
}

declare i200 @llvm.fshr.i200(i200, i200, i200) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

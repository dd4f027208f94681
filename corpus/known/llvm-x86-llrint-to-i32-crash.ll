; lockstep 1
; language: llvm
; An llrint that gives an i32 cannot be selected.
; known: llvm:O0
; versions: 22
; known: llvm:O2
; versions: 22
; fails: compiler-crash
; blame: codegen (dag)
; run: @f(0.0) == 0, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i32 @f(float %0) {
  %2 = call i32 @llvm.llrint.i32.f32(float %0)
  ret i32 %2
}

declare i32 @llvm.llrint.i32.f32(float) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

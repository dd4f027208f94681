; lockstep 1
; language: llvm
; A splat of odd lanes is bitcast wrongly on its way into a longer vector.
; known: llvm:O2
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; cause: a constant is bitcast between odd lanes
; run: @f1() == {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, -128, 0, 0, 0, 0, 0, 0, 0, 64, 0, 0, 0, 0, 0, 0, 0, 32, 0, 0, 0, 0, 0, 0, 0, 16, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0, 0, 0, 0, 0, 4, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0}, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local <126 x i8> @f1() {
  %1 = bitcast <8 x i63> splat (i63 1) to <63 x i8>
  %2 = call <126 x i8> @llvm.vector.insert.v126i8.v63i8(<126 x i8> zeroinitializer, <63 x i8> %1, i64 63)
  ret <126 x i8> %2
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <126 x i8> @llvm.vector.insert.v126i8.v63i8(<126 x i8>, <63 x i8>, i64 immarg) #0

attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

; lockstep 1
; language: llvm
; A signed comparison with samesign is folded under an assumption that does not decide it.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: wrong-code
; blame: early-cse
; run: @packed.5(-1) == 0, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i1 @packed.5(i32 %0) {
  %2 = icmp slt i32 %0, 1
  call void @llvm.assume(i1 %2)
  %3 = add nsw i32 -1, %0
  %4 = icmp samesign sge i32 %3, -1
  ret i1 %4
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)
declare void @llvm.assume(i1 noundef) #0

attributes #0 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }

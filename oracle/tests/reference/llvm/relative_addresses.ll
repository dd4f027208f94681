; run: @jump(0) == 1
; run: @jump(1) == 2
; run: @look_up(4) == @second

@distances = constant [2 x i32] [i32 0, i32 trunc (i64 sub (i64 ptrtoint (ptr blockaddress(@jump, %two) to i64), i64 ptrtoint (ptr blockaddress(@jump, %one) to i64)) to i32)]
@first = constant i8 1
@second = constant i8 2
@table = constant [2 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @first to i64), i64 ptrtoint (ptr @table to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @second to i64), i64 ptrtoint (ptr @table to i64)) to i32)]

define i8 @jump(i64 %i) {
  %p = getelementptr i32, ptr @distances, i64 %i
  %distance = load i32, ptr %p
  %wide = sext i32 %distance to i64
  %target = getelementptr inbounds i8, ptr blockaddress(@jump, %one), i64 %wide
  indirectbr ptr %target, [label %one, label %two]
one:
  ret i8 1
two:
  ret i8 2
}

define ptr @look_up(i64 %offset) {
  %r = call ptr @llvm.load.relative.i64(ptr @table, i64 %offset)
  ret ptr %r
}

;; One stage of a pass, made by loop fission. A whole step is one long chain of operations, and a processor sees too
;; little of the next vector to overlap the two. Short loops let it. Values that a later stage needs are `kept` in the
;; thread's scratch memory.
(local.set $vector (local.get $first))
(local.set $cell (i32.add (global.get $state) (i32.mul (local.get $first) (i32.const {{stateBytes}}))))
(local.set $values (i32.add (global.get $varying) (i32.mul (local.get $first) (i32.const {{varyingBytes}}))))
(local.set $exchanged (i32.add (local.get $row) (i32.mul (local.get $first) (i32.const {{exchangeBytes}}))))
(local.set $kept (i32.add (global.get $scratch) (i32.mul (global.get $thread) (i32.const {{scratchBytes}}))))
(loop $vectors
  {{body}}
  (local.set $cell (i32.add (local.get $cell) (i32.const {{stateBytes}})))
  (local.set $values (i32.add (local.get $values) (i32.const {{varyingBytes}})))
  (local.set $exchanged (i32.add (local.get $exchanged) (i32.const {{exchangeBytes}})))
  (local.set $kept (i32.add (local.get $kept) (i32.const {{keptBytes}})))
  (local.set $vector (i32.add (local.get $vector) (i32.const 1)))
  (br_if $vectors (i32.ne (local.get $vector) (i32.add (local.get $first) (local.get $tile)))))

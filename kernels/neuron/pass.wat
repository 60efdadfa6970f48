;; One pass over `count` vectors of cells. It returns whether its body raised a flag in any lane.
;; It takes them a chunk at a time, through each of its stages (see stage.wat).
(func ${{name}} (export "{{name}}") (param $first i32) (param $count i32) (param $step i32) (param $row i32) (result i32)
  (local $vector i32) (local $cell i32) (local $values i32) (local $kept i32) (local $chunk i32) (local $flags v128)
  {{locals}}

  ;; What all lanes share is worked out once.
  {{shared}}

  (loop $chunks
    (local.set $chunk
      (select (local.get $count) (i32.const {{chunk}}) (i32.lt_u (local.get $count) (i32.const {{chunk}}))))
    {{stages}}
    (local.set $first (i32.add (local.get $first) (local.get $chunk)))
    (br_if $chunks (local.tee $count (i32.sub (local.get $count) (local.get $chunk)))))
  (v128.any_true (local.get $flags)))

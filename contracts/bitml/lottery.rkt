#lang bitml

;; Alice and Bob bet 1 BTC each. Each commits to 0 or 1, and Alice wins if the two are equal.
;; A player who does not reveal, or who chose another number, loses 2 BTC of collateral: as much as the pot.

(participant "Alice" "alice-public-key")
(participant "Bob" "bob-public-key")

(define (Collateral Player s Other)
  (choice
   (revealif (s) (pred (between s 0 1)) (withdraw Player))
   (after 1000 (withdraw Other))))

(contract
 (pre (deposit "Alice" 3 "alice-funding@0")
      (deposit "Bob" 3 "bob-funding@0")
      (secret "Alice" a "hash-of-a")
      (secret "Bob" b "hash-of-b"))

 (split
  (2 -> (ref (Collateral "Alice" a "Bob")))
  (2 -> (ref (Collateral "Bob" b "Alice")))
  (2 -> (choice
         (revealif (a b) (pred (= a b)) (withdraw "Alice"))
         (revealif (a b) (pred (!= a b)) (withdraw "Bob"))
         (after 1100 (split (1 -> (withdraw "Alice"))
                            (1 -> (withdraw "Bob"))))))))

"""Turn prose, plain mathematics and LaTeX into trees and chains of relations."""

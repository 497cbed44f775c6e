"""The multi-view paper's further graphs: expansion, dependency trees and walks."""

"""Running a solver on many cases in a worker process, shrinking what fails, and summing up."""

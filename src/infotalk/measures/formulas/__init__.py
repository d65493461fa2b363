"""The functions of `infotalk.measures`: array-likes are checked, and go to the code that the steps use."""
